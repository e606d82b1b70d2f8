-- A short cut for the commonest order: one SKU, new, and granted, with no hold overdue. It stores
-- what reserve.lua would, for two thirds of the work, because it makes no functions and few tables. Any
-- other order falls through to reserve.lua with nothing written. The formats, and the 1s that stand
-- for VERSION, LIVE, HELD and YES, are those of ledger.lua.
do
  local call, pack, unpacked = redis.call, struct.pack, struct.unpack
  local ledger, id, body = KEYS[1], ARGV[1], ARGV[2]
  local user_ends = 2 + unpacked('<H', body)
  local sku, count, after = unpacked('<Hc0d', body, user_ends + 1)
  local record, level, user = 'o' .. id, 's' .. sku, 'u' .. body:sub(1, user_ends) .. sku
  local values = after > #body and level ~= 'skus' and call('HMGET', ledger, 'head', record, level, user)
  if values and values[1] and values[1]:byte() == 1 and (values[3] or '') ~= '' and not values[2] then
    local _, status, opens, closes, expires, due, pages, orders, loaded, remaining, held, confirmed =
      unpacked('<BBdddddddddd', values[1])
    local all, left, on_hold, sold, earlier = unpacked('<ddddd', values[3])
    local limit, hold, _, pick, a, b, c = unpacked('<ddBI4HHH', ARGV[3])
    local taken, time = (values[4] or 0) + count, call('TIME')
    local now = time[1] * 1000 + math.floor(time[2] / 1000)
    if status == 1 and orders > 0 and count <= left and taken <= limit and opens <= now and now < closes
      and now < due and call('EXISTS', KEYS[2], KEYS[3], KEYS[4]) == 3 then
      local deadline, page, format = now + hold, pick % pages * 16384, string.format
      local head = pack('<BBdddddddddd', 1, status, opens, closes, expires, deadline < due and deadline or due,
        pages, orders + 1, loaded, remaining - count, held + count, confirmed)
      call('HSET', ledger, 'head', head, record, pack('<Bdc0', 1, deadline, body),
        level, pack('<ddddd', all, left - count, on_hold + count, sold, earlier), user, format('%d', taken))
      call('ZADD', KEYS[2], format('%d', deadline), id)
      call('BITFIELD', KEYS[3], 'SET', 'u1', format('%d', page + a), '1',
        'SET', 'u1', format('%d', page + b), '1', 'SET', 'u1', format('%d', page + c), '1')
      return pack('<Bdc0', 1, now, head)
    end
  end
end

