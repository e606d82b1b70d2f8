-- KEYS: the streams, highest priority first. ARGV starts with the group and the consumer.
-- A receipt is "<the stream's position in KEYS>:<the entry's id>".
local group, consumer = ARGV[1], ARGV[2]

local function parse_receipt(receipt)
  local position, id = receipt:match('^(%d+):(%d+%-%d+)$')
  return KEYS[tonumber(position)], id
end

-- XPENDING's rows, or nil if the stream or the group does not exist.
local function pending(stream, ...)
  local rows = redis.pcall('XPENDING', stream, group, ...)
  if not rows.err then
    return rows
  elseif not rows.err:find('NOGROUP') then
    error(rows)
  end
end

