export async function placeOrder(order) {
  const stock = await fetch(stockUrl(order));
  return reserve(order, stock);
}
