id: 01-count
title: Count the pages
requirements: [R1]
scope: Write page_count in lib/count.sh. Extend the test helper if need be.
file_contact_surface: [lib/count.sh, test/expect.sh]
acceptance_tests: [AC1.1]
depends_on: []
status: pending
notes: ""
