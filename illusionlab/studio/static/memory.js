// What a tab remembers over a reload. Work itself is kept on disk by the studio.

export function recall(name, storage = sessionStorage) {
  return JSON.parse(storage.getItem(name));
}

export function remember(name, value, storage = sessionStorage) {
  try {
    storage.setItem(name, JSON.stringify(value));
  } catch {
    storage.removeItem(name); // It is full, and an older value would mislead.
  }
}
