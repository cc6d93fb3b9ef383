# page_range PAGE TOTAL SIZE prints the first and last line of a page.
page_range() {
	echo "$((($1 - 1) * $3 + 1))-$(($1 * $3 < $2 ? $1 * $3 : $2))"
}
