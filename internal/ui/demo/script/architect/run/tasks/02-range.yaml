id: 02-range
title: Find a page's lines
requirements: [R2]
scope: Write page_range in lib/range.sh.
file_contact_surface: [lib/range.sh]
acceptance_tests: [AC2.1]
depends_on: []
status: pending
notes: ""
