. ./test/expect.sh
. ./lib/range.sh

expect first-page 1-10 "$(page_range 1 21 10)"
expect short-last-page 21-21 "$(page_range 3 21 10)"
