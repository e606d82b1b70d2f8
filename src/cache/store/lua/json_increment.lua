-- Store::increment for the json codec, with the arguments and answers of increment.lua.
local key, side_key, life, by = KEYS[1], KEYS[2], span(ARGV[2]), ARGV[3]
local value = redis.call('MGET', key)[1]
if not value or value == '__NULL__' then
  set(key, by, life)
elseif type(redis.pcall('INCRBY', key, by)) == 'table' then
  return 0
end
redis.call('DEL', side_key)
return redis.call('GET', key)
