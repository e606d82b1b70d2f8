-- Further ARGV: the keys and the batches so far, and whether that is all.
redis.call('HSET', job, 'keys', ARGV[2], 'batches', ARGV[3], 'sealed', ARGV[4])
touch()
return 0
