export async function updateRates() {
  return saveRates(await fetch(ratesUrl));
}
