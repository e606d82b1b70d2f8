-- ARGV: an id that makes a repeat harmless; each SKU with the units to add; the most SKUs and units.
-- Answers with the field of the receipt.
local TOO_MUCH = 3
local receipt, stock, most_skus, most_units = 'r' .. ARGV[1], ARGV[2], unpacked('<dd', ARGV[3])
local values = call('HMGET', LEDGER, 'head', 'skus', receipt)
open(values[1])
if receipt == 'recovery' and (values[3] or '') ~= '' then
  receipt, values[3] = 'Recovery', call('HGET', LEDGER, 'Recovery')
end
if status ~= LIVE then
  return answer(NO)
elseif values[3] then
  return answer(YES, receipt)
end

local skus, count, at = { values[2] }, 0, 1
while at <= #values[2] do
  count, at = count + 1, at + 2 + unpacked('<H', values[2], at)
end
local additions = {}
at = 1
while at <= #stock do
  local sku, units, _
  sku, units, _, at = unpacked('<Hc0dd', stock, at)
  local level = as_level(call('HGET', LEDGER, level_of(sku)))
  if not level then
    level, count, skus[#skus + 1] = pack(LEVEL, 0, 0, 0, 0, 0), count + 1, pack('<H', #sku) .. sku
  end
  local all, left, on_hold, sold, earlier = unpacked(LEVEL, level)
  if count > most_skus or all + units > most_units then
    return answer(TOO_MUCH)
  end
  additions[level_of(sku)] = { units, all, left, on_hold, sold, earlier }
end

if additions.started and call('HGET', LEDGER, 'started') == '' then
  call('HSET', LEDGER, 'Started', '')
end
for level, addition in pairs(additions) do
  local units, all, left, on_hold, sold, earlier = unpack(addition)
  loaded = loaded + units
  all, left = put_on_sale(level, all + units, left, units)
  call('HSET', LEDGER, level, pack(LEVEL, all, left, on_hold, sold, earlier))
end
call('HSET', LEDGER, 'head', head(), 'skus', table.concat(skus), receipt, '')
announce()
return answer(YES, receipt)
