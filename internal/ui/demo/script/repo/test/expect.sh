# expect CASE WANT GOT ends the test unless the two are the same. It reports in TAP.
cases=0
trap 'echo "1..$cases"' EXIT
expect() {
	cases=$((cases + 1))
	if [ "$2" != "$3" ]; then
		echo "not ok $cases - $1"
		echo "# want $2, got $3"
		exit 1
	fi
	echo "ok $cases - $1"
}
