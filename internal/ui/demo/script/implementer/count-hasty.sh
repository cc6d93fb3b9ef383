# page_count TOTAL SIZE prints how many pages hold TOTAL lines.
page_count() {
	echo $(($1 / $2))
}
