"use client";

import { useState } from "react";

const BASKET = '{"items": [{"name": "Tea", "price": 4}, {"name": "Honey", "price": 7}]}';

export default function Basket() {
  const [total, setTotal] = useState(0);

  function addUp() {
    // The mistake that the test finds and corrects: the key is `items`.
    /** @type {{price: number}[]} */
    const items = JSON.parse(BASKET).lines;
    setTotal(items.reduce((sum, item) => sum + item.price, 0));
  }

  return (
    <main>
      <h1>Basket</h1>
      <button type="button" onClick={addUp}>
        Add up
      </button>
      <p>Total: {total}</p>
    </main>
  );
}
