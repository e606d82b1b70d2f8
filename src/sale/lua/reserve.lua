-- ARGV: the order id; its body; the limit, the hold, whether to send a page, and the filter's bits.
local id, body = ARGV[1], ARGV[2]
local limit, hold, wants_page, bits_at = unpacked('<ddB', ARGV[3])
local OTHER_ORDER, NOT_LOADED, NOT_OPEN, UNKNOWN_SKU, OVER_LIMIT, SHORT, NONE_LEFT = 3, 4, 5, 6, 7, 8, 9
local WAS_RELEASED, HAS_EXPIRED = 10, 11

local fields, units = lines_of(body)
local record = 'o' .. id
local values = call('HMGET', LEDGER, 'head', record, unpack(fields))
open(values[1])
if status ~= LIVE then
  return answer(status == CLOSED and NOT_OPEN or NOT_LOADED)
end
if due <= now then
  sweep()
  values = call('HMGET', LEDGER, 'head', record, unpack(fields))
end

local order = values[2]
if order then
  if order:sub(BODY_AT) ~= body then
    return answer(OTHER_ORDER)
  end
  local state = state_of(id, order)
  return answer(state == RELEASED and WAS_RELEASED or state == EXPIRED and HAS_EXPIRED or YES)
end
if now < opens or now >= closes then
  return answer(NOT_OPEN)
end

-- Lack of units comes before other refusals, as it does in a host's local memory.
local writes, total, refusal, empty_line = {}, 0, nil, nil
for line = 1, #units do
  local count, level = units[line], as_level(values[2 * line + 1])
  if level then
    local all, left, on_hold, sold, earlier = unpacked(LEVEL, level)
    local taken = (values[2 * line + 2] or 0) + count
    if left == 0 then
      refusal, empty_line = NONE_LEFT, line
      break
    elseif left < count then
      refusal = SHORT
    elseif taken > limit then
      refusal = refusal or OVER_LIMIT
    end
    local at = 4 * line
    level = pack(LEVEL, all, left - count, on_hold + count, sold, earlier)
    writes[at - 3], writes[at - 2] = fields[2 * line - 1], level
    writes[at - 1], writes[at] = fields[2 * line], string.format('%d', taken)
    total = total + count
  else
    refusal = refusal or UNKNOWN_SKU
  end
end

if refusal and due <= now then
  return answer(AGAIN)
elseif empty_line then
  local page = unpacked('<I4', ARGV[3], bits_at) % pages * PAGE_BITS / 8
  local bits = wants_page == 1 and call('GETRANGE', FILTER, page, page + PAGE_BITS / 8 - 1) or ''
  return answer(NONE_LEFT, pack('<H', empty_line - 1) .. bits)
elseif refusal then
  return answer(refusal)
end

if orders == 0 then
  make_companions()
end
local deadline = now + hold
orders, remaining, held, due = orders + 1, remaining - total, held + total, math.min(due, deadline)
call('HSET', LEDGER, 'head', head(), record, pack('<Bd', HELD, deadline) .. body, unpack(writes))
call('ZADD', HOLDS, string.format('%d', deadline), id)
add_to_filter(ARGV[3], bits_at)
return answer(YES)
