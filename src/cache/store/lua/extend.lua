-- Store::extend. Sets the TTL of the entry that starts with ARGV[1]. A leased key starts with its
-- lease, so it never matches.
if redis.call('GETRANGE', KEYS[1], 0, #ARGV[1] - 1) ~= ARGV[1] then
  return 0
end
return ARGV[2] == '' and redis.call('PERSIST', KEYS[1]) or redis.call('PEXPIRE', KEYS[1], ARGV[2])
