-- Answers with each SKU and its level, all from one instant.
local values = call('HMGET', LEDGER, 'head', 'skus')
open(values[1])
if status ~= LIVE then
  return answer(NO)
end
if due <= now and sweep() then
  return answer(AGAIN)
end

local skus, at, levels = values[2], 1, {}
while at <= #skus do
  local sku
  sku, at = unpacked('<Hc0', skus, at)
  levels[#levels + 1] = pack('<H', #sku) .. sku .. call('HGET', LEDGER, 's' .. sku)
end
return answer(YES, table.concat(levels))
