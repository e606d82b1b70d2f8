-- ARGV: id (or empty), owner.
local hold = find_holds(ARGV[1], ARGV[2])[1]
if hold then
    redis.call('ZREM', key, hold)
else
    leave_queue(ARGV[1])
end
return released(hold)
