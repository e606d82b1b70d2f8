-- ARGV[3], ARGV[4]: an offset into the bitmap, and the bytes there. With none, it only extends the TTL.
-- Returns 0 if the rebuild cannot be finished, as when the earlier bytes were evicted.
local offset = tonumber(ARGV[3])
if not is_intact() or (offset > 0 and redis.call('STRLEN', upload) < HEADER + offset) then
    return 0
end
redis.call('SETRANGE', upload, HEADER + offset, ARGV[4])
extend_ttl()
return 1
