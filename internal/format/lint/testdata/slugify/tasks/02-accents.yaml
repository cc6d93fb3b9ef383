id: 02-accents
title: Drop accents
requirements: [R2]
scope: Decompose letters.
file_contact_surface: [slug/slug.go]
acceptance_tests: [AC2.1]
depends_on: [01-join]
status: pending
notes:
