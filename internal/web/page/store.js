// What the page knows of the store that it shows.

export const store = { personal: false };

// command returns how a person runs a command on that store.
export const command = (words) => `gitmem ${store.personal ? "--global " : ""}${words}`;
