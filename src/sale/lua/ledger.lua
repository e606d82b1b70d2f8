-- What every sale script shares: the stored format, version 1. keys.rs describes the keys.
--
-- Fields of the ledger, packed little-endian, with numbers as doubles and texts after a length:
--   head             HEAD
--   skus             every SKU
--   s<sku>           LEVEL: loaded, remaining, held, confirmed, sold before loading
--   o<order id>      state, deadline, then the body: the user, and each SKU with its units
--                    The deadline is 0 in a refunded order, which is RELEASED, and in a recovered one
--   u<user><sku>     units that the user holds or has bought, in decimal
--   d<sku>           the shortfall: units that were withdrawn while orders had them, in decimal
--   p<sku>           units of recovered orders, which LEVEL does not count, in decimal
--   r<id>, w<id>     the receipt of a restock, and of a withdrawal
--   recovery         the token of the last recovery
--   started, handed  a campaign's hooks that have succeeded
--
-- Three names could be spelled twice. The first release must still find what it stored, so:
--   Skus             is the level of the SKU 'kus'
--   started          is the level of the SKU 'tarted' unless it is empty. Beside a level, `Started` notes the hook
--   recovery         is the receipt of the restock 'ecovery' if it is empty. Beside a token, `Recovery` is
--
-- The first release shares this version. It knows no `d`, `p` or `w`, and takes an unknown state for a
-- successful order, which is why a refund has no state of its own.
local LEDGER, HOLDS, FILTER, SALES, RESTOCK_SIGNAL = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local call, pack, unpacked = redis.call, struct.pack, struct.unpack

local VERSION, HEAD, LEVEL, BODY_AT = 1, '<BBdddddddddd', '<ddddd', 10
local ABSENT, LIVE, LOST, CLOSED = 0, 1, 2, 3
local HELD, CONFIRMED, RELEASED, EXPIRED = 1, 2, 3, 4
local NEVER, PAGE_BITS = 2 ^ 53, 16384
-- Answers that every script shares. AGAIN: overdue holds are left, and the answer depends on them.
local NO, YES, AGAIN = 0, 1, 2

local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- `due` is at or before the earliest deadline of a hold.
local status, opens, closes, expires, due, pages, orders = ABSENT, 0, 0, 0, NEVER, 0, 0
local loaded, remaining, held, confirmed = 0, 0, 0, 0

local function head()
  return pack(HEAD, VERSION, status, opens, closes, expires, due, pages, orders,
    loaded, remaining, held, confirmed)
end

local function answer(code, rest)
  return pack('<Bd', code, now) .. head() .. (rest or '')
end

-- Tells every host to forget its refusals.
local function announce()
  call('SET', RESTOCK_SIGNAL, '', 'PX', math.max(expires - now, 1000))
end

-- The first order makes the holds, the filter and the sales. So any of them without the ledger,
-- or a ledger with orders but without them all, shows that a key was lost.
local function open(stored)
  local companions = call('EXISTS', HOLDS, FILTER, SALES)
  if not stored then
    status = companions > 0 and LOST or ABSENT
    return
  end
  if stored:byte() ~= VERSION then
    error({ err = 'ERR the sale was stored by a later release of preheat' })
  end
  status, opens, closes, expires, due, pages, orders, loaded, remaining, held, confirmed =
    select(2, unpacked(HEAD, stored))
  if status == LIVE and companions ~= (orders > 0 and 3 or 0) then
    status = LOST
  end
end

local function keep_until(deadline)
  expires = deadline
  for key = 1, 5 do
    call('PEXPIREAT', KEYS[key], expires)
  end
end

-- Redis drops an empty sorted set, so the holds have a member that no order id can be.
local function make_companions()
  call('ZADD', HOLDS, NEVER, '')
  call('SETBIT', FILTER, pages * PAGE_BITS - 1, 0)
  call('XADD', SALES, 'MAXLEN', 0, '*', 'order', '')
  keep_until(expires)
end

-- `bits` is a number that picks a page of the filter, then three bits of that page.
local function add_to_filter(bits, at)
  local pick, a, b, c = unpacked('<I4HHH', bits, at)
  local page = pick % pages * PAGE_BITS
  call('BITFIELD', FILTER, 'SET', 'u1', page + a, '1', 'SET', 'u1', page + b, '1', 'SET', 'u1', page + c, '1')
end

-- The field of a SKU's level. That of 'kus' would otherwise be the list of SKUs.
local function level_of(sku)
  return sku == 'kus' and 'Skus' or 's' .. sku
end

-- What a level's field holds, or nil if the SKU is not on sale.
local function as_level(stored)
  return stored and stored ~= '' and stored or nil
end

-- An order's body as its SKUs' fields, each followed by the user's field, and the units of each.
local function lines_of(body)
  local at = 3 + unpacked('<H', body)
  local user, fields, units = 'u' .. body:sub(1, at - 1), {}, {}
  while at <= #body do
    local line, sku = #units + 1, nil
    sku, units[line], at = unpacked('<Hc0d', body, at)
    fields[2 * line - 1], fields[2 * line] = level_of(sku), user .. sku
  end
  return fields, units
end

