# page_count TOTAL SIZE prints how many pages hold TOTAL lines: at least one.
page_count() {
	if [ "$2" -lt 1 ]; then
		echo "page_count: the size must be at least 1" >&2
		return 1
	fi
	echo $(($1 == 0 ? 1 : ($1 + $2 - 1) / $2))
}
