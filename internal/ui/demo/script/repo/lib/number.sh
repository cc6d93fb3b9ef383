# number copies its input, with each line's number before it.
number() {
	n=0
	while IFS= read -r line; do
		n=$((n + 1))
		echo "$n $line"
	done
}
