-- Gives a confirmed order's units back to the stock, and to its user's limit.
if state == CONFIRMED then
  local fields, units = lines_of(order:sub(BODY_AT))
  local is_recovered, came_back = deadline == 0, false
  for line, count in ipairs(units) do
    local level, user = fields[2 * line - 1], fields[2 * line]
    call('HINCRBY', LEDGER, user, string.format('%d', -count))
    local past = 'p' .. level:sub(2)
    local stored = call('HMGET', LEDGER, level, past)
    if is_recovered then
      call('HSET', LEDGER, past, string.format('%d', math.max((stored[2] or 0) - count, 0)))
    end
    -- A recovered order may name a SKU that is no longer on sale.
    if as_level(stored[1]) then
      local all, left, on_hold, sold, earlier = unpacked(LEVEL, stored[1])
      if is_recovered then
        -- It was sold before this stock was loaded, so its units are new to the ledger.
        all, loaded, earlier = all + count, loaded + count, math.max(earlier - count, 0)
      else
        sold, confirmed = sold - count, confirmed - count
      end
      local was_empty = left == 0
      all, left = put_on_sale(level, all, left, count)
      came_back = came_back or was_empty and left > 0
      call('HSET', LEDGER, level, pack(LEVEL, all, left, on_hold, sold, earlier))
    end
  end
  call('HSET', LEDGER, record, pack('<Bd', RELEASED, 0) .. order:sub(BODY_AT), 'head', head())
  if came_back then
    announce()
  end
end

