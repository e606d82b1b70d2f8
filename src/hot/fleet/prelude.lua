-- Starts every script. Scores are numbers of accesses, and times are Redis's own milliseconds.
local rank, receipts, steps, promoted, swept = unpack(KEYS)
local span, hot_accesses, cool_down = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local lifetime, capacity = ARGV[4], tonumber(ARGV[5])
local OWN = 6 -- where a script's own arguments start
local MOST_SENDERS = 4096

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- Redis would cut a number in a reply to an integer.
local function exact(number)
    return struct.pack('>d', number)
end

-- A full set drops its lowest eighth before it takes more. Dropping only the excess, afterwards,
-- would shut out for good a key whose accesses come a few at a time.
local kept = math.floor(capacity * 7 / 8)

local function is_full()
    return redis.call('ZCARD', rank) > capacity
end

-- False for a batch that was already applied.
local function record_receipt(sender, serial)
    if redis.call('ZADD', receipts, 'GT', 'CH', serial, sender) == 0 then
        return false
    end
    redis.call('ZREMRANGEBYRANK', receipts, 0, -MOST_SENDERS - 1)
    redis.call('PEXPIRE', receipts, lifetime)
    return true
end

-- Each policy's file defines add(items), heat(key) and top(limit, hot_only).
local add, heat, top
