-- Store::release, for both codecs. Ends the leases that are still the owner's, and leaves the old
-- entries as they were. A json value's side key holds no entry, so it is deleted.
local owner, pause = ARGV[1], tonumber(ARGV[2])
local replies = read_all()
for i, key in ipairs(KEYS) do
  local lease, entry = parse_value(key, replies[i], '')
  if lease and lease.generation == ARGV[2 + i] and lease.owner == owner then
    if not entry then
      redis.call('DEL', key)
    elseif pause > 0 then
      set_lease(key, lease.generation, NOBODY, math.floor(micros() / 1000) + pause, entry, 0)
    else
      set(key, entry.bytes, entry.left)
    end
  end
  replies[i] = 1
end
return replies
