run: slugify
branch: run/slugify
phase: implement
profile: standard
gates:
  G0: {approved: true, by: Tester}
  G1: {approved: true, by: Tester}
  G2: {approved: false}
