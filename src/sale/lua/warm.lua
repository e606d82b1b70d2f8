-- ARGV: the parameters, the stock, the two fields of the details, then the fields of the products.
local RECORD, DETAILS, PRODUCTS = KEYS[6], KEYS[7], KEYS[8]
open(call('HGET', LEDGER, 'head'))
if status == CLOSED then
  return answer(NO)
end

-- After the start, missing stock may have been sold from, unless the record knows better.
local starts, ends, life = unpacked('<ddd', ARGV[1])
local unopened = status == LIVE and orders == 0 and now < opens
local never_loaded = status == ABSENT and (now < starts or call('HEXISTS', RECORD, 'unwarmed') == 1)
if unopened or never_loaded then
  fill_ledger(ARGV[1], ARGV[2], LIVE)
  call('HDEL', RECORD, 'unwarmed')
end
fill_catalog(DETAILS, 3, 6, math.max(now, ends) + life)
fill_catalog(PRODUCTS, 7, #ARGV, math.max(now, ends) + life)
return answer((unopened or never_loaded) and YES or NO)
