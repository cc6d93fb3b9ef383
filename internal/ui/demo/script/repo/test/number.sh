. ./test/expect.sh
. ./lib/number.sh

expect one-line "1 apples" "$(echo apples | number)"
