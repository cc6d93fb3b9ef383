. ./test/expect.sh
. ./lib/count.sh

expect full-pages 2 "$(page_count 20 10)"
expect short-last-page 3 "$(page_count 21 10)"
