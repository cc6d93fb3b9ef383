. ./lib/count.sh
[ "$(page_count 0 10)" = 1 ]
