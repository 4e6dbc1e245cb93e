shop:
  target: thresher
  outputs:
    thresher:
      type: thresher
      path: shop.thresher
      threads: 4
