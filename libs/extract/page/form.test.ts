import { expect, test } from "vitest";
import { formContent } from "../../model/form.ts";
import { encodeText } from "../../util/text/encode.ts";
import { Page } from "./page.ts";

function pageOf(html, charset = "utf-8") {
  const headers = { "content-type": `text/html; charset=${charset}` };
  const bytes = encodeText(html, charset);
  return new Page({ url: "https://shop.test/a/page?old=1", status: 200, headers, fetchedAt: new Date(), bytes });
}

const queryOf = (html, values?, options?) => pageOf(html).form("form", values, options).url.split("?")[1];

// Chromium sends the same for each of these, except that it does not skip a control in a datalist.
test.each([
  ["<form><input type=hidden name=t value='a b&c'><input name=q><input value=x>", "t=a+b%26c&q="],
  ["<form><input type=checkbox name=a checked><input type=checkbox name=b value=1>", "a=on"],
  ["<form><input type=radio name=r value=1 checked><input type=RADIO name=r value=2 checked>", "r=2"],
  ["<form><select name=s><option disabled>-<option>  two\n words <option>c</select>", "s=two+words"],
  ["<form><select name=s><option selected>a<option selected value=''>b</select>", "s="],
  ["<form><select name=s><option selected disabled>a<option>b</select>", ""],
  ["<form><select name=s size=2><option>a</select><select name=e></select>", ""],
  ["<form><select name=s multiple><option selected>a<optgroup disabled><option selected>b</select>", "s=a"],
  ["<form><textarea name=t>\na\nb</textarea><input name=i value='a\nb'>", "t=a%0D%0Ab&i=ab"],
  ["<form><input name=a disabled><input name=b readonly><datalist><input name=c></datalist>", "b="],
  ["<form><fieldset disabled><legend><input name=a></legend><legend><input name=b></legend><input name=c>", "a="],
  ["<input name=a form=f><form id=f><input name=b form=g><input name=c></form><input name=d>", "a=&c="],
  ["<table><form><tr><td><input name=a value=1></td></tr></form></table><input name=b>", "a=1"],
  ["<form><input type=reset name=r><button type=button name=b></button><button name=go value=1>", "go=1"],
  ["<form><input type=submit name=a><input type=submit name=b><input name=q>", "a=Submit&q="],
  ["<form><input type=image name=map><input type=file name=f>", "map.x=0&map.y=0&f="],
  ["<form><input type=hidden name=_charset_><input name=q dir=rtl dirname=d>", "_charset_=UTF-8&q=&d=rtl"],
  ["<form><input type=number name=n value=1,5><input type=email name=e value=' a@b '>", "n=&e=a%40b"],
  [
    "<form><input type=range name=a><input type=range name=b min=1 max=4><input type=color name=c>",
    "a=50&b=3&c=%23000000",
  ],
  ["<form><input type=date name=a value=3/4/2026><input type=date name=b value=2026-03-04>", "a=&b=2026-03-04"],
  ["<form><template><input name=a></template><noscript><input name=b></noscript>", ""],
])("%s sends %s", (html, query) => expect(queryOf(html)).toBe(query));

test("given values take their controls' places", () => {
  const html = `<form><input name=a value=1><input name=b value=2><select name=c multiple></select><input name=d>
    <input type=hidden name=keep value=0><input type=checkbox name=keep value=1><input type=checkbox name=ads checked>`;
  const values = { extra: 5, c: ["x", "y"], a: "new", b: null, d: undefined, keep: true, ads: false };
  expect(queryOf(html, values)).toBe("a=new&c=x&c=y&d=&keep=0&keep=1&extra=5");
});

test("the clicked button is sent alone, and may redirect the form", () => {
  const html = `<base href="/base/"><form method=POST action="save#top"><button name=save value=1></button>
    <button id=find name=do value=find formaction="find?x=1" formmethod=get><b>Find</b></button>`;
  const page = pageOf(html);
  expect(page.form()).toMatchObject({
    url: "https://shop.test/base/save",
    method: "POST",
    headers: { origin: "https://shop.test" },
    form: [["save", "1"]],
  });
  const others = [page.form("form", {}, { click: "b" }), page.form("#find"), page.form("form", { do: "find" })];
  expect(others.map(({ url }) => url)).toEqual(Array(3).fill("https://shop.test/base/find?do=find"));
  expect(page.form("form", {}, { click: false }).form).toEqual([]);
  expect(pageOf("<base href=/base/><form method=post>").form().url).toBe("https://shop.test/a/page?old=1");
});

test("fields go in the form's charset, else the page's", () => {
  const field = "<input name=q value=мир>";
  const page = pageOf(`<form action=/a>${field}</form><form action=/b accept-charset="x, utf-8">${field}`, "koi8-r");
  expect(page.form("form", { more: "€" }).url).toBe("https://shop.test/a?q=%CD%C9%D2&more=%26%238364%3B");
  expect(page.form("[action='/b']").url).toBe("https://shop.test/b?q=%D0%BC%D0%B8%D1%80");
  const targets = ["/a", "/b?x=1", "/c", "https://api.test/"];
  expect(targets.map((href) => page.formCharset(href))).toEqual(["KOI8-R", "UTF-8", "KOI8-R", "UTF-8"]);
});

test("multipart and plain text bodies", () => {
  const bodyOf = (type) => {
    const page = pageOf(`<form method=post enctype=${type}><input name='a"' value=1><input type=file name=f>`);
    const { form = [], enctype = "text/plain", charset } = page.form();
    return formContent(form, enctype, charset);
  };
  expect(bodyOf("TEXT/plain")).toEqual({ type: "text/plain", body: 'a"=1\r\nf=\r\n' });
  const { type, body } = bodyOf("multipart/form-data");
  expect(body.replaceAll(type.split("=")[1] ?? "", "B").split("\r\n")).toEqual([
    ...["--B", 'Content-Disposition: form-data; name="a%22"', "", "1"],
    ...["--B", 'Content-Disposition: form-data; name="f"; filename=""', "Content-Type: application/octet-stream"],
    ...["", "", "--B--", ""],
  ]);
});

test("says why there is no request", () => {
  const page = pageOf(`<form action="javascript:go()"><input name=q></form><button id=out></button>`);
  expect(() => page.form("#login")).toThrow('matches "#login"');
  expect(() => page.form()).toThrow("give form() that URL as { action }");
  expect(page.form("[name=q]", {}, { action: "/go" }).url).toBe("https://shop.test/go?q=");
  expect(() => page.form("form", {}, { click: "#out" })).toThrow("No submit button");
  expect(() => pageOf("<form method=dialog>").form()).toThrow("sends nothing");
});
