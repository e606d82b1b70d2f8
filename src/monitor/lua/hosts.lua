-- For each host that has published recently: the age of its snapshot in milliseconds, and the snapshot.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local live, hosts = redis.call('ZRANGEBYSCORE', KEYS[2], now - ARGV[1], '+inf', 'WITHSCORES'), {}
for i = 1, #live, 2 do
  local snapshot = redis.call('HGET', KEYS[1], live[i])
  if snapshot then
    hosts[#hosts + 1] = { now - live[i + 1], snapshot }
  end
end
return hosts
