-- Further ARGV: the new holder, the idle milliseconds to start from, and receipts.
-- Returns those that the consumer still held. The others are left alone.
local holder, idle, held = ARGV[3], ARGV[4], {}
for i = 5, #ARGV do
  local stream, id = parse_receipt(ARGV[i])
  if id and (pending(stream, id, id, 1, consumer) or {})[1] then
    redis.call('XCLAIM', stream, group, holder, 0, id, 'IDLE', idle, 'JUSTID')
    held[#held + 1] = ARGV[i]
  end
end
return held
