-- ARGV[3], ARGV[4]: the geometry. Rebuilds of one geometry share `next`; one of another geometry cancels them.
local size, hashes = tonumber(ARGV[3]), tonumber(ARGV[4])

local building = read_header(next_bits)
local joins = building and building.size == size and building.hashes == hashes
if not joins or redis.call('ZCOUNT', builds, now, '+inf') == 0 then
    -- This comes first because Redis checks maxmemory only at a script's first write.
    redis.call('SET', next_bits, '', 'PX', ttl)
    redis.call('DEL', builds)
    redis.call('SETBIT', next_bits, HEADER * 8 + size - 1, 0)
    write_header(next_bits, { size = size, hashes = hashes, generation = 0, adds = 0, checksum = 0 })
end
redis.call('ZREMRANGEBYSCORE', builds, 0, now - 1)
extend_ttl()
return 1
