test: sh test/number.sh
