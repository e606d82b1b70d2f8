-- Ends every script.
local verb = ARGV[OWN]
if verb == 'add' then
    if record_receipt(ARGV[OWN + 1], ARGV[OWN + 2]) then
        local items = {}
        for at = OWN + 3, #ARGV, 2 do
            local count, age = struct.unpack('>dd', ARGV[at + 1])
            items[#items + 1] = { key = ARGV[at], count = count, at = now - age }
        end
        add(items)
    end
    return 1
elseif verb == 'heat' then
    local accesses, is_promoted = heat(ARGV[OWN + 1])
    return { exact(accesses), is_promoted and 1 or 0 }
end
local reply = {}
for _, entry in ipairs(top(tonumber(ARGV[OWN + 1]), verb == 'hot')) do
    reply[#reply + 1] = entry.key
    reply[#reply + 1] = exact(entry.accesses)
end
return reply
