. ./lib/count.sh
(page_count 5 0 2>/dev/null; echo survived) | { read -r word && [ "$word" = survived ]; }
