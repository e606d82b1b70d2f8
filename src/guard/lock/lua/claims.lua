-- Opens every lock script. KEYS[1] is one sorted set, so that eviction takes all of a lock or
-- none of it. Its scores lie in four bands, and a claim's id is 16 hex digits:
--
--   HOLDS    'x' or 's', id, owner   the hold's deadline (exclusive or shared)
--   ALIVE    'a', id                 when a waiter loses its place
--   WRITERS  'q', id                 a waiting writer's place in the queue
--   READERS  'q', id                 a waiting reader's place in the same queue
local key = KEYS[1]
local BAND = 1e13
local HOLDS, ALIVE, WRITERS, READERS = 0, BAND, 2 * BAND, 3 * BAND
local MOST_WOKEN = 256

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- The member at one end of a band, and its score within the band.
local function at_end(command, from, to, band)
    local found = redis.call(command, key, from, to, 'WITHSCORES', 'LIMIT', 0, 1)
    return found[1], found[2] and found[2] - band
end

local function first(band)
    return at_end('ZRANGEBYSCORE', band, band + BAND - 1, band)
end

local function last(band)
    return at_end('ZREVRANGEBYSCORE', band + BAND - 1, band, band)
end

local function leave_queue(id)
    redis.call('ZREM', key, 'a' .. id, 'q' .. id)
end

local function owner_of(hold)
    return string.sub(hold, 18)
end

-- The hold of a claim, or with an empty id all of the owner's.
local function find_holds(id, owner)
    local candidates = { 'x' .. id .. owner, 's' .. id .. owner }
    if id == '' then
        candidates = redis.call('ZRANGEBYSCORE', key, HOLDS, ALIVE - 1)
    end
    local holds = {}
    for _, hold in ipairs(candidates) do
        if owner_of(hold) == owner and redis.call('ZSCORE', key, hold) then
            holds[#holds + 1] = hold
        end
    end
    return holds
end

local function expire_with_last_claim()
    local _, held_until = last(HOLDS)
    local _, awaited_until = last(ALIVE)
    redis.call('PEXPIREAT', key, math.max(held_until or 0, awaited_until or 0))
end

-- 1 or 0, then the first waiter if it is a writer, or else the readers before the first writer.
local function released(was_held)
    expire_with_last_claim()
    local writer, place = first(WRITERS)
    local reply = redis.call('ZRANGEBYSCORE', key, READERS, READERS + (place or BAND), 'LIMIT', 0, MOST_WOKEN)
    reply[1] = reply[1] or writer
    table.insert(reply, 1, was_held and 1 or 0)
    return reply
end

redis.call('ZREMRANGEBYSCORE', key, HOLDS, now)
for _, lapsed in ipairs(redis.call('ZRANGEBYSCORE', key, ALIVE, ALIVE + now)) do
    leave_queue(string.sub(lapsed, 2))
end
