-- Confirms or releases. ARGV: the order id, and the state to move it to if it is held.
-- Answers with the state that the order is then in, and whether an empty SKU has units again.
local id, wanted = ARGV[1], ARGV[2]:byte()
local values = call('HMGET', LEDGER, 'head', 'o' .. id)
open(values[1])
local order = values[2]
if status ~= LIVE or not order then
  return answer(NO)
end

local state, came_back = state_of(id, order), false
if state == HELD then
  state = wanted
  came_back = select(2, settle(id, order, state))
  if state == CONFIRMED then
    call('XADD', SALES, '*', 'order', id, 'body', order:sub(BODY_AT))
  end
end
return answer(YES, string.char(state, came_back and 1 or 0))
