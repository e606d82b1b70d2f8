-- Further ARGV: a batch's number. If it is dead, it is as if it had never been begun.
revive(ARGV[2])
touch()
return 0
