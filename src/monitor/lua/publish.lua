-- KEYS[1] holds each host's snapshot, and KEYS[2] when each was written. Silent hosts are removed.
local host, snapshot, life, most_hosts = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local silent = redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now - life, 'LIMIT', 0, 100)
if #silent > 0 then
  redis.call('HDEL', KEYS[1], unpack(silent))
  redis.call('ZREM', KEYS[2], unpack(silent))
end
-- Without the times, which Redis may have evicted, the snapshots of silent hosts would stay for ever.
local hosts = redis.call('ZCARD', KEYS[2])
if hosts == 0 then
  redis.call('DEL', KEYS[1])
elseif hosts >= most_hosts and not redis.call('ZSCORE', KEYS[2], host) then
  return redis.error_reply('ERR ' .. most_hosts .. ' hosts publish there already')
end
redis.call('ZADD', KEYS[2], now, host)
redis.call('HSET', KEYS[1], host, snapshot)
redis.call('PEXPIRE', KEYS[1], life)
redis.call('PEXPIRE', KEYS[2], life)
return 1
