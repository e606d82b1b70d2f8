-- Forward decay: an access adds 2^(half-lives since the landmark), so old scores need no update.
-- The landmark is the score of the empty key, negated: it cannot be evicted apart from the scores.
local LEAST_SCORE = 0.001
local MOST_HALF_LIVES = 256 -- a double ends at 2^1023

local landmark = -(tonumber(redis.call('ZSCORE', rank, '')) or -now)

local function half_lives()
    return math.max(now - landmark, 0) / span
end

function add(items)
    if half_lives() > MOST_HALF_LIVES then
        redis.call('ZUNIONSTORE', rank, 1, rank, 'WEIGHTS', 2 ^ -math.min(half_lives(), 1000))
        redis.call('ZREMRANGEBYSCORE', rank, '-inf', LEAST_SCORE)
        landmark = now
    end
    redis.call('ZADD', rank, -landmark, '')
    if is_full() then
        redis.call('ZREMRANGEBYRANK', rank, 1, -kept - 1)
    end
    for _, item in ipairs(items) do
        redis.call('ZINCRBY', rank, item.count * 2 ^ (half_lives() - (now - item.at) / span), item.key)
    end
    redis.call('PEXPIRE', rank, lifetime)
end

function heat(key)
    local accesses = (tonumber(redis.call('ZSCORE', rank, key)) or 0) * 2 ^ -half_lives()
    return accesses >= LEAST_SCORE and accesses or 0, false
end

function top(limit, hot_only)
    local growth = 2 ^ math.min(half_lives(), 1000)
    local least = math.max(hot_only and hot_accesses or 0, LEAST_SCORE) * growth
    local page = redis.call('ZRANGE', rank, '+inf', least, 'BYSCORE', 'REV', 'LIMIT', 0, limit, 'WITHSCORES')
    local found = {}
    for at = 1, #page, 2 do
        found[#found + 1] = { key = page[at], accesses = page[at + 1] / growth }
    end
    return found
end
