-- Store::tokens. Answers for each tag with its token, and the microseconds since it was invalidated.
-- A token is an entry whose payload is the byte 1, eight random bytes and the time of that invalidation.
local START = MAGIC .. '\0\0\0\0\0\0\0\1'
local needed, life, is_replacing = span(ARGV[1]), span(ARGV[2]), ARGV[3] == '1'
local replies, now = read_all(), micros()
for i, key in ipairs(KEYS) do
  local bytes = replies[i]
  if is_replacing or not bytes or #bytes ~= #START + 16 or bytes:sub(1, #START) ~= START then
    bytes = START .. ARGV[3 + i] .. struct.pack('<I8', is_replacing and now or 0)
    set(key, bytes, life)
  elseif time_left(key) < needed then
    set(key, bytes, life)
  end
  local token, invalidated_at = struct.unpack('<c8I8', bytes, #START + 1)
  replies[i] = { token, math.max(0, now - invalidated_at) }
end
return replies
