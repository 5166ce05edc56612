// What the browser keeps belongs to the account that is signed in.

const account = document.querySelector("meta[name=account]").content;

export const OWN = `timon:${encodeURIComponent(account)}:`;

// This tab may have been someone else's, who never signed out.
for (const key of Object.keys(sessionStorage)) {
  if (!key.startsWith(OWN)) sessionStorage.removeItem(key);
}
