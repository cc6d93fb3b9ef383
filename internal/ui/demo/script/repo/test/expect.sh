# expect CASE WANT GOT ends the test unless the two are the same.
expect() {
	if [ "$2" != "$3" ]; then
		echo "FAIL $1: want $2, got $3"
		exit 1
	fi
	echo "ok $1"
}
