-- A campaign's progress. ARGV: the step; a token; the start, the end, the life after it and the
-- lease's life; and for `leave` the error, if any. Every step answers with the progress so far.
--
-- The record has the lease (`turn`, `until`), the last `error`, and `unwarmed` while the stock is
-- known never to have been loaded. The hooks that have succeeded are noted both there and in the
-- ledger, so that losing one key does not repeat them.
local RECORD, DETAILS, PRODUCTS = KEYS[6], KEYS[7], KEYS[8]
local step, token, starts, ends, life, lease = ARGV[1], ARGV[2], unpacked('<dddd', ARGV[3])
local ledger = call('HMGET', LEDGER, 'head', 'started', 'handed', 'Started')
open(ledger[1])
if status == LIVE and due <= now and sweep() then
  return answer(AGAIN)
end

local record = call('HMGET', RECORD, 'turn', 'until', 'started', 'handed', 'unwarmed', 'error')
local busy_until = record[1] ~= token and tonumber(record[2]) or 0
local started = record[3] or ledger[2] == '' or ledger[4]
local handed, unwarmed, failure = record[4] or ledger[3], record[5], record[6]
local function note(...)
  call('HSET', RECORD, 'version', VERSION, ...)
  call('PEXPIREAT', RECORD, math.max(now, ends) + life)
end

if step == 'tick' then
  if status == ABSENT and now < starts and not unwarmed then
    unwarmed = ''
    note('unwarmed', '')
  elseif status ~= ABSENT and unwarmed then
    call('HDEL', RECORD, 'unwarmed')
  end
  -- An end that keeps failing must not lose the sales to a TTL.
  if status == LIVE and now >= closes and expires < now + life / 2 then
    keep_until(now + life)
    call('HSET', LEDGER, 'head', head())
  end
elseif step == 'claim' and busy_until <= now then
  note('turn', token, 'until', now + lease)
elseif step == 'leave' and record[1] == token then
  failure = ARGV[4]
  note('error', failure, 'until', 0)
elseif step == 'started' or step == 'handed' then
  started, handed = started or step == 'started', handed or step == 'handed'
  note(step, '')
  if ledger[1] then
    call('HSET', LEDGER, step == 'started' and as_level(ledger[2]) and 'Started' or step, '')
  end
elseif step == 'clean' and handed and status ~= CLOSED then
  -- The head stays, to say that the sale is over, and so do sales that nobody has acknowledged.
  status, opens, closes, expires = CLOSED, starts, math.min(ends, now), math.max(now, ends) + life
  announce()
  call('UNLINK', LEDGER, HOLDS, FILTER, RESTOCK_SIGNAL, DETAILS, PRODUCTS)
  if call('XLEN', SALES) == 0 then
    call('UNLINK', SALES)
  end
  call('HSET', LEDGER, 'head', head(), 'handed', '', started and 'started' or 'handed', '')
  keep_until(expires)
end

local progress = pack('<BBBdd', started and 1 or 0, handed and 1 or 0, unwarmed and 1 or 0, busy_until,
  call('XLEN', SALES))
return answer(YES, progress .. (failure or ''))
