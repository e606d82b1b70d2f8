-- ARGV: the parameters and the stock. Stock with an opening time is a campaign's to replace.
open(call('HGET', LEDGER, 'head'))
if status == LOST or status == CLOSED or orders > 0 or opens > 0 then
  return answer(NO)
end
fill_ledger(ARGV[1], ARGV[2], LIVE)
return answer(YES)
