const STORAGE_KEY = "theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const systemTheme = () => (systemIsDark.matches ? "dark" : "light");
const currentTheme = () => localStorage.getItem(STORAGE_KEY) ?? systemTheme();

export function applyTheme() {
  document.documentElement.dataset.theme = currentTheme();
}

export function toggleTheme() {
  localStorage.setItem(STORAGE_KEY, currentTheme() === "dark" ? "light" : "dark");
  applyTheme();
}

export function followSystemTheme() {
  localStorage.removeItem(STORAGE_KEY);
  applyTheme();
}

systemIsDark.addEventListener("change", applyTheme);
