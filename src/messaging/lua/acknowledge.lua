-- Further ARGV: whether to delete the entries, and receipts.
for i = 4, #ARGV do
  local stream, id = parse_receipt(ARGV[i])
  redis.call('XACK', stream, group, id)
  if ARGV[3] == '1' then
    redis.call('XDEL', stream, id)
  end
end
return 0
