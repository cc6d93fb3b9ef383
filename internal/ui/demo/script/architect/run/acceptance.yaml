AC1.1:
  kind: enumerable
  cases: [full-pages, short-last-page]
  run: sh test/count.sh
  pin: [test/count.sh]
AC2.1:
  kind: enumerable
  cases: [first-page, short-last-page]
  run: sh test/range.sh
  pin: [test/range.sh]
