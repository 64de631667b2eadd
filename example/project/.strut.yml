checks:
  test: node --test
  lint: node --check src/cart.js
loop:
  open_pr: false
