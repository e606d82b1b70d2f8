-- Opens the scripts of a rebuild, after bitmap.lua. KEYS[5] takes the bitmap that it uploads.
-- ARGV[1] is its token and ARGV[2] its TTL in milliseconds.
local upload, token, ttl = KEYS[5], ARGV[1], ARGV[2]
local now = math.floor(microseconds() / 1000)

-- Whether `next` has had every key added since this rebuild began.
local function is_intact()
    return redis.call('ZSCORE', builds, token) and read_header(next_bits)
end

local function extend_ttl()
    redis.call('ZADD', builds, now + ttl, token)
    for _, key in ipairs({ builds, next_bits, upload }) do
        redis.call('PEXPIRE', key, ttl)
    end
end

local function leave()
    redis.call('DEL', upload)
    redis.call('ZREM', builds, token)
    if redis.call('ZCOUNT', builds, now, '+inf') == 0 then
        redis.call('DEL', builds, next_bits)
    end
end
