// servers.toml as a test of Playwright's.

import { expect, test } from "playwright/test";

test("servers", async ({ page }) => {
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));

  await page.goto("/antd/");
  await page.getByRole("button", { name: "Add server" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("cedar");
  await page.getByRole("button", { name: "OK" }).click();
  await expect(page.getByText("Choose a region")).toBeVisible();
  await page.getByRole("combobox", { name: "Region" }).fill("wars");
  await page.getByTitle("Warsaw").click();
  await page.getByRole("switch", { name: "Backups" }).click();
  await expect(page.getByText("Choose a region")).toBeHidden();
  await expect(page).toHaveScreenshot();
  await page.getByRole("button", { name: "OK" }).click();
  await expect(page.getByRole("row", { name: "cedar" }).getByRole("button")).toBeVisible();
  expect(problems).toEqual([]);
});
