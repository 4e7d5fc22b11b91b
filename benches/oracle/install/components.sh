# What the oracles of parsers/components.py need. install.sh sources this.
npm install --silent --no-package-lock --prefix "$tools" svelte@5 prettier-plugin-svelte@3 \
    @astrojs/compiler@2 prettier-plugin-astro@0.14 @mdx-js/mdx@3 jsonc-parser@3
